% The element-wise operators and conversions.

%!function check(f, a, b)
%!  % Every pair of a column's and a row's elements, by the host's results for equal sizes.
%!  try
%!    expected = f(repmat(a, size(b)), repmat(b, size(a)));
%!  catch
%!    fail('f(gpuArray(a), gpuArray(b))', 'cannot combine|complex integers');
%!    return
%!  end
%!  assert_same(f(gpuArray(a), gpuArray(b)), expected, 4);
%!endfunction

%!test
%! pairs = {'double', 'double'; 'single', 'double'; 'logical', 'logical'; 'int8', 'int8'; ...
%!          'uint8', 'single'; 'double', 'int32'; 'uint16', 'uint16'; 'uint32', 'logical'; ...
%!          'int64', 'int64'; 'uint64', 'uint64'; 'int8', 'int16'; 'int8', 'complex double'};
%! for pair = pairs'
%!   for f = {@plus, @minus, @times, @rdivide, @lt, @eq}
%!     check(f{1}, edge_values(pair{1}), edge_values(pair{2}).');
%!   end
%! end

%!test
%! z = edge_values('complex double');
%! for f = {@plus, @times, @rdivide, @ldivide, @ne, @ge}
%!   check(f{1}, z, z.');
%!   check(f{1}, single([5; -5; 2]), z.');
%! end
%! assert_same(gpuArray(z) > -5, z > -5);
%! assert_same(gpuArray(complex(Inf, 1)) .* 2 ./ 4, complex(Inf, 0.5));

%!test % host scalars, on either side
%! for kind = {'single', 'uint8', 'int32'}
%!   x = edge_values(kind{1});
%!   for scalar = {3, -0.5, 1e10, NaN, 'a', true}
%!     for f = {@minus, @rdivide, @le}
%!       assert_same(f{1}(gpuArray(x), scalar{1}), f{1}(x, scalar{1}));
%!       assert_same(f{1}(scalar{1}, gpuArray(x)), f{1}(scalar{1}, x));
%!     end
%!   end
%! end
%!test assert_same(gpuArray([1, 2]) + 'ab', [98, 100]);
%!test assert_same(gpuArray([1.5, 300]) + uint8(1), uint8([3, 255]));
%!test assert_same(gpuArray(int8([-1, 1])) < intmax('uint64'), [true, true]);
%!test assert_same(gpuArray(int8([-1, 1])) > uint64([0, 0]), [false, true]);

%!test % 64-bit integers keep every digit
%! big = int64(2) ^ 53 + int64([1, 3]);
%! g = gpuArray(big);
%! for f = {@(x) x + 1, @(x) x - [0.75, -2], @(x) 2 ^ 63 - x, @(x) x .* [0.5, 1000], @(x) x ./ 3, ...
%!          @(x) x ./ [7, 0.25], @(x) x > 2 ^ 53 + [0, 4], @(x) -x .* [Inf, NaN]}
%!   assert_same(f{1}(g), f{1}(big));
%! end
%! assert_same(gpuArray(int64(3)) .^ [39, 40], [int64(3) ^ 39, intmax('int64')]);
%! assert_same(gpuArray(intmax('uint64')) + [-1, 1], intmax('uint64') - uint64([1, 0]));
%! % Octave's own results for these are wrong.
%! assert_same(gpuArray(int64([90, -3])) .* -0.5, int64([-45, 2]));
%! assert_same(gpuArray(intmax('int64')) < 2 ^ 63, true);

%!test
%! check(@power, [0.5; 2; 3], [-1, 0, 0.5, 2]);
%! check(@power, int8([0; -1; -2; 3]), int8([-1, 0, 3, 7]));
%! check(@power, uint8([0; 2; 3]), [-1, 0.5, 6]);
%! agree(@power, {edge_values('complex double'), 1.5}, 16);
%! assert_same(gpuArray([-8, 4]) .^ 0.5, [NaN, 2]);

%!test
%! for f = {@and, @or, @xor}
%!   agree(f{1}, {[true; false], [0, 2, -1]});
%! end
%! agree(@not, {[0, 2]});
%! agree(@and, {int8(1), int16(1)});
%!error <NaN cannot be converted> gpuArray([1, NaN]) & true
%!error <NaN cannot be converted> gpuArray(true) | NaN

%!test
%! for kind = {'double', 'single', 'int16', 'uint64'}
%!   for f = {@double, @single, @logical, @int8, @uint32, @int64, @uint64}
%!     agree(f{1}, {edge_values(kind{1})});
%!   end
%! end
%!test agree(@(x) cast(x, 'single'), {[1i, 2]});
%!test assert_same(cast([1.5, 2], 'like', gpuArray(int8(1))), int8([2, 2]));
%!assert(cast(gpuArray([1.5, 2]), 'like', single(1)), single([1.5, 2]))
%!error <complex integers> int8(gpuArray(1i))
%!error <cannot hold char> cast(gpuArray(1), 'char')

%!test
%! for sizes = {[2, 3], [1, 1, 2]; [0, 3], [1, 3]; [1, 1], [2, 0, 2]; [2, 1], [3, 1]}'
%!   agree(@minus, {randn(sizes{1}), randn(sizes{2})});
%! end
%!test % an expanded result is column-major, so x(:) copies nothing
%! x = gpuArray([1; 2]) + (1:3);
%! assert(kernels_of(@() x(:)), 0);
%!error <sizes 2x3 and 3x2 are not compatible> gpuArray(ones(2, 3)) + ones(3, 2)
%!error <not cell> gpuArray(1) + {1}

%!test
%! s = sparse([1, 0; -2, 3]);
%! for f = {@(a) a + a, @(a) -a, @(a) 2 .* a, @double, @logical}
%!   agree(f{1}, {s});
%! end
%!error <sparse> exp(gpuArray(speye(2)))

%!test % a chain is one kernel, with expansion and changes of class
%! [a, b, bytes] = deal(gpuArray(randn(40, 30)), gpuArray(randn(1, 30)), gpuArray(uint8(1:30)));
%! assert(kernels_of(@() mod(sqrt(abs(a .* b - 1)) + single(a) .^ 2, 3) .* (a > 0 & ~(a > b))), 1);
%! assert(kernels_of(@() double(bytes .* 1.5 + bytes - 3) ./ 255), 1);
%! assert(kernels_of(@() abs(exp(1i .* a) .* 2 - 1)), 1);

% Reading by subscripts, and find.

%!function check(x, varargin)
%!  % With the subscripts on the host, and on the device.
%!  moved = varargin;
%!  numeric = ~cellfun('ischar', moved);
%!  moved(numeric) = cellfun(@gpuArray, moved(numeric), 'UniformOutput', false);
%!  g = gpuArray(x);
%!  assert_same(g(varargin{:}), x(varargin{:}));
%!  assert_same(g(moved{:}), x(moved{:}));
%!endfunction

%!test # the shape of a linear index
%! for dims = {[1, 6], [6, 1], [2, 3], [1, 1, 6]}
%!   for i = {':', 2, [], zeros(1, 0), zeros(0, 3), [5, 1, 2], [5; 1; 2], 6:-2:1, [1, 2; 4, 4], ...
%!            cat(3, 1, 2), true, false, [true, false, true], [false; true], logical(eye(2)), ...
%!            [true, false(1, 9)], uint8([2, 2, 3]), single([3, 1])}
%!     check(sample(dims{1}, 'double'), i{1});
%!   end
%! end
%! check(7, [1, 1; 1, 1]);

%!test # fewer and more subscripts than dimensions
%! x = sample([4, 3, 5], 'single');
%! for s = {{2, ':'}, {':', 14}, {[4, 1, 1], 2:3, [5, 1, 2]}, {':', [true, false, true], 2}, ...
%!          {4:-1:1, ':', [2, 2, 1], 1, ':'}, {[], ':', 1}, {1, 2, 3, [1, 1]}, ...
%!          {[1, 2; 4, 3], [3, 1, 2], ':'}, num2cell(ones(1, 10)), {false(1, 4), 2}}
%!   check(x, s{1}{:});
%! end

%!test
%! for kind = {'complex double', 'logical', 'int8', 'uint64'}
%!   check(sample([5, 4], kind{1}), [5, 1, 2], 2:3);
%! end

%!test
%! x = sample([4, 3, 2], 'double');
%! for f = {@(a) a(end), @(a) a(end, end), @(a) a(2:end, end, end, end), @(a) a(end:-1:1), ...
%!          @(a) a(:, 2:end)(end, :)([3, 1]), @(a) a(:)(2:3, 1), @(a) a(:, :, 1)(:, end)}
%!   agree(f{1}, {x});
%! end

%!test # long subscripts are checked on the device
%! x = sample([60, 50], 'double');
%! i = randi(3000, 40, 50);
%! check(x, i);
%! check(x, int32(i));
%! check(x, x > 0);
%! g = gpuArray(x);
%! for bad = [0, -3, 2.5, NaN, Inf, 3001]
%!   i(777) = bad;
%!   fail('g(gpuArray(i))', ['index ', num2str(bad), ' .*60x50']);
%! end

%!test # a few elements of a large view do not need a copy of it
%! x = sample([200, 150], 'double');
%! g = gpuArray(x).';
%! for i = {777, [29999, 3, 151], 5:301:30000}
%!   [count, part] = kernels_of(@() g(i{1}));
%!   assert(count, 1);
%!   assert_same(part, x.'(i{1}));
%! end

%!test # progressions are views
%! g = gpuArray(sample([8, 6], 'double'));
%! assert(kernels_of(@() g(2:end, end:-1:1)(:, [1, 3, 5])(true(1, 7), :)), 0);

%!test # a long range is never spelt out: this one would take terabytes
%! g = zeros(1, 1e12, 'like', gpuArray(true));
%! assert(size(g(end:-3:2)), [1, 333333333333]);
%! clear g
%! x = sample([1, 9000], 'double');
%! for i = {2:9000, 8999:-3:1, 1:2:6000}
%!   check(x, i{1});
%! end
%! fail('gpuArray(x)(0:3000)', 'index 0 ');
%! fail('gpuArray(x)(1:0.5:3000)', 'index 1.5 ');
%! fail('gpuArray(x)(2:9001)', 'index 9001 ');

%!test # a gpuArray indexes a host array
%! x = magic(4);
%! assert(x(gpuArray([2, 3; 5, 16])), x([2, 3; 5, 16]));
%! assert(x(gpuArray(x > 8)), x(x > 8));
%! x(gpuArray(uint8(2)), :) = 0;
%! assert(x(2, :), zeros(1, 4));
%! fail('x(gpuArray(0))');

%!shared g
%! g = gpuArray(magic(3));
%!error <index 0 is not a positive integer \(the size is 3x3\)> g(0)
%!error <index -1 in position 2 is not> g(1, [1, -1])
%!error <index 1.5 is not> g(gpuArray(1.5))
%!error <index NaN is not> g(NaN)
%!error <index 1e\+300 is out of range> g(1e300)
%!error <index 4 in position 1 is out of range \(the size is 3x3\)> g(2:4, [])
%!error <index 10 is out of range> g(gpuArray([false(1, 9), true, false]))
%!error <index 2 in position 3> g(1, 1, 2)
%!error <subscript 9 must be 1> g(1, 1, 1, 1, 1, 1, 1, 1, 2)
%!error <must be real> g(1i)
%!error <not cell> g({1})
%!error <no fields or cells> g{1}
%!error <must be a struct> subsref(g, 1)
%!error <sparse gpuArray cannot be indexed> gpuArray(speye(2))(1)

%!test
%! for x = {0, 3, [], zeros(1, 0), zeros(0, 3), [0, 2, NaN, 0, 1], [0; 0], [0, 1; 2, 0; 0, 3], ...
%!          cat(3, [0, 4], [5, 6]), [true, false; true, true]}
%!   agree(@find, x);
%!   agree(@find, x, 0, 3);
%!   agree(@(a) find(a, 2), x, 0, 2);
%!   agree(@(a) find(a, 2, 'last'), x);
%! end
%!error <'first' or 'last'> find(g, 1, 'middle')

%!test
%! for dims = {[3, 4], [3, 2, 2], [2, 2]}
%!   agree(@(i, j) sub2ind(dims{1}, i, j), {[1, 3; 2, 2], int8([4, 1; 2, 3])});
%!   agree(@(i) ind2sub(dims{1}, i), {[12, 1, 5]}, 0, 2);
%!   agree(@(i) ind2sub(dims{1}, i), {[4; 3]}, 0, 4);
%! end
%!error <1x2 and 1x1 do not match> sub2ind([3, 3], gpuArray([1, 2]), 1)

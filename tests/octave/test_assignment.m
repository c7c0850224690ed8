% Assigning to subscripts, and deleting by them.

%!function x = assigned(x, v, varargin)
%!  x(varargin{:}) = v;
%!endfunction

%!function x = changed(x, statement)
%!  eval([statement, ';']);
%!endfunction

%!function check(x, v, varargin)
%!  g = gpuArray(x);
%!  moved = varargin;
%!  numeric = ~cellfun('ischar', moved);
%!  moved(numeric) = cellfun(@gpuArray, moved(numeric), 'UniformOutput', false);
%!  expected = assigned(x, v, varargin{:});
%!  assert_same(assigned(g, v, moved{:}), expected);
%!  assert_same(assigned(g, gpuArray(v), varargin{:}), expected);
%!  assert_same(g, x);
%!endfunction

%!test
%! x = sample([4, 3, 2], 'double');
%! for s = {{':'}, {5}, {[7, 2, 7]}, {x > 0}, {[true, false, true]}, {2, ':'}, {4:-1:1, 2, 2}, ...
%!          {[4, 1, 4], ':', [2, 2, 1]}, {x(:, 1) > 0, ':', [false, true]}, {[], 1}}
%!   check(x, 9, s{1}{:});
%!   check(x, sample(size(x(s{1}{:})), 'double'), s{1}{:});
%! end
%! check(x, [1; 2; 3], 1, ':', 2);
%! check(x, magic(2), 1:4);

%!test # growth
%! check([1, 2], 7, 5);
%! check([1; 2], [7, 8], [5, 1]);
%! check(3, 7, [false, false, true]);
%! check(magic(2), 7, 3, 4);
%! check(magic(2), magic(2), ':', ':', 3);
%! check([], 7, 3);
%! check([], 1:3, ':', 2);
%! check([], magic(3), 2, ':', ':');
%! check([], magic(3), ':', ':', 2);
%! agree(@(x) changed(x, 'x(end + 1, :) = x(1, :)'), {magic(3)});

%!test # the array keeps its class
%! kinds = {'double', 'single', 'logical', 'int8', 'uint64', 'complex single'};
%! for array = kinds
%!   for values = kinds(merge(on_gpu(), [1, 6, 6, 6, 6, 6], 1:6))
%!     warning('off', 'all', 'local');
%!     check(sample([2, 3], array{1}), sample([1, 1], values{1}), 2, 1:2);
%!   end
%! end
%! check(int8([1, 2, 3]), [300, -2.5, NaN], ':');
%! check(int8([1, 2, 3]), -300, [true, false, true]);
%! check(uint64([1, 2]), intmax('uint64') - 1, 1);

%!test # deletion
%! for x = {[1, 2, 3, 4, 5, 6], [1; 2; 3; 4; 5; 6], magic(3), cat(3, magic(3), -magic(3))}
%!   for s = {'1', 'end', '2:3', '[5, 1, 1]', '1:2:5', ':', '[]', '[false, true, false, true]', ...
%!            '1, :', ':, end', ':, :', ':, [3, 1]', '[], 1', '20', ':, 9', '2, 2'}
%!     agree(@(x) changed(x, ['x(', s{1}, ') = []']), x);
%!   end
%! end
%! g = gpuArray(magic(4));
%! g(gpuArray([true, false, false, true]), :) = [];
%! g(1:2, 2) = [];  # MATLAB allows a subscript that spans its dimension
%! assert_same(g, magic(4)(2:3, [1, 3, 4]));

%!test # what does not exist yet takes the class of the values
%! g = gpuArray(single(5));
%! x(2) = g;
%! s.field(2) = g;
%! c = cell(1, 2);
%! c{1}(2) = g;
%! cellfun(@(a) assert_same(a, single([0, 5])), {x, s.field, c{1}});

%!test # values that overlap their target, and views of it
%! a = gpuArray(1:6);
%! [b, part] = deal(a, a(2:4));
%! a(2:end) = a(1:end - 1);
%! part(1) = 0;
%! assert_same(a, [1, 1:5]);
%! assert_same(b, 1:6);
%! assert_same(part, [0, 3, 4]);

%!test # a refusal changes nothing
%! g = gpuArray(magic(3));
%! fail('g(0) = 1', 'index 0 .*3x3');
%! fail('g(10) = 1', 'index 10 .*3x3');
%! fail('g([1, 2.5], 1) = 1', 'index 2.5 in position 1');
%! fail('g(:, 1) = 1:2', '1x2 values to 3x1 elements');
%! fail('g(gpuArray(true(3))) = 1:2', '1x2 values to 9 elements');
%! fail('g(1e15, 1e15) = 1', 'too large');
%! fail('g(1) = {1}', 'not cell');
%! fail('g(1)(1) = 1', 'one pair');
%! assert_same(g, magic(3));

%!test # one value goes through a mask with no wait
%! [g, mask] = deal(gpuArray(magic(4)), gpuArray(magic(4) > 8));
%! fusemat_gateway('wait');
%! before = fusemat_gateway('counters');
%! g(mask) = 0;
%! g(mask(:, 1), :) = g(2);
%! assert(fusemat_gateway('counters').kernels, before.kernels);
%! assert(kernels_of(@() assigned(g, 1, mask)), 1);

%!test # a loop does not copy the array, even while a column of it is held
%! v = sample([10000, 1], 'double');
%! a = repmat(gpuArray(v), 1, 40);
%! fusemat_gateway('wait');
%! before = fusemat_gateway('counters');
%! for k = 2:40
%!   previous = a(:, k - 1);
%!   a(:, k) = flipud(previous);
%!   fusemat_gateway('wait');
%! end
%! assert(fusemat_gateway('counters').peak_bytes < before.peak_bytes + 10 * sizeof(v));
%! assert_same(a, repmat([v, flipud(v)], 1, 20));

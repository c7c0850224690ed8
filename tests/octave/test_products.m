% mtimes, pagemtimes, kron, dot, trace and the norms.

%!function z = by_pages(x, turn_x, y, turn_y)
%!  pages = size(x(1, 1, :, :) .* y(1, 1, :, :), 3:4);
%!  for i = 1:pages(1)
%!    for j = 1:pages(2)
%!      page = @(v) v(:, :, min(i, end), min(j, end));
%!      z(:, :, i, j) = turn_x(page(x)) * turn_y(page(y));
%!    end
%!  end
%!endfunction

%!test
%! for kind = matrix_kinds()
%!   for sides = [3, 4, 5; 1, 4, 1; 3, 0, 2; 0, 3, 2]'
%!     agree(@mtimes, {sample(sides(1:2)', kind{1}), sample(sides(2:3)', 'double')}, 8);
%!   end
%! end
%! agree(@mtimes, {true(2), [true, false; true, true]});
%! agree(@mtimes, {magic(3), reshape(1:12, 3, 2, 2)});
%! agree(@mtimes, {int8([100, -3; 5, 7]), 2.5});
%! agree(@mtimes, {2, ones(2, 3, 2)});
%! agree(@mtimes, {int8(magic(3)), magic(3)});
%! agree(@(a, b) a' * b, {[1i, 2; 3, 4], [1, 2i; 3, 4]});

%!error <columns of a 2x3 array do not match the rows of a 2x3> gpuArray(ones(2, 3)) * ones(2, 3)

%!test
%! x = sample([3, 3, 2], 'complex single');
%! y = sample([3, 3, 1, 4], 'complex single');
%! turns = struct('none', @(v) v, 'transpose', @transpose, 'ctranspose', @ctranspose);
%! for option = {'none', 'transpose', 'ctranspose'; 'ctranspose', 'none', 'transpose'}
%!   assert_same(pagemtimes(gpuArray(x), option{1}, y, option{2}), ...
%!               by_pages(x, turns.(option{1}), y, turns.(option{2})), 8);
%! end
%! for dims = {[2, 3], [2, 3, 4], [1, 1, 4], [1, 1]; [3, 5, 4], [3, 1], [2, 3, 4], [2, 3]}
%!   [x, y] = deal(randn(dims{1}), randn(dims{2}));
%!   assert_same(pagemtimes(x, gpuArray(y)), by_pages(x, turns.none, y, turns.none), 8);
%! end

%!error <in dimension 3> pagemtimes(gpuArray(ones(2, 2, 3)), ones(2, 2, 4))
%!error <do not match the rows> pagemtimes(gpuArray(ones(2, 3)), 'none', ones(3, 2), 'transpose')
%!error <'flip' is not supported> pagemtimes(gpuArray(1), 'flip', 1, 'none')

%!test
%! agree(@kron, {sample([2, 3], 'complex single'), randn(3, 2)}, 4);
%! agree(@kron, {[1, 2], [3; 4], [5, 6; 7, 8]});
%! agree(@kron, {int8([100, 2; 3, 4]), true(2)});
%! agree(@kron, {zeros(0, 2), ones(3)});

%!error <too large> kron(gpuArray(zeros(2 ^ 40, 0)), zeros(2 ^ 40, 0))

%!test
%! % The product would take 800 MB, which is more than any other test has had.
%! [a, b] = deal(rand(100), rand(100));
%! before = fusemat_gateway('counters');
%! assert_same(sum(sum(kron(gpuArray(a), gpuArray(b)))), sum(a(:)) * sum(b(:)), 1e3);
%! assert(fusemat_gateway('counters').peak_bytes - before.peak_bytes < 8e7);

%!test
%! for kind = matrix_kinds()
%!   [x, y] = deal(sample([3, 4], kind{1}), sample([3, 4], kind{1}));
%!   agree(@dot, {x, y}, 16);
%!   agree(@dot, {x(1, :), y(1, :).'}, 16);
%!   agree(@trace, {x}, 16);
%! end
%! for dimension = 2:3
%!   agree(@(x, y) dot(x, y, dimension), {magic(3), pascal(3)});
%! end
%! agree(@dot, {int8([100, 100]), [2, -0.5]});
%! agree(@dot, {[], []});
%! agree(@dot, {[1, 2], [1, 2, 3]});
%! agree(@dot, {true, true});
%! agree(@trace, {single([])});
%! agree(@trace, {int8(3)});
%! agree(@trace, {ones(2, 2, 2)});

%!test
%! for kind = matrix_kinds()
%!   for p = {1, 2, Inf, 'fro'}
%!     agree(@(x) norm(x, p{1}), {sample([4, 3], kind{1})}, 16);
%!   end
%!   agree(@vecnorm, {sample([4, 3], kind{1})}, 16);
%! end
%! for p = {0, 0.5, 1, 2, 3, 'inf', -Inf}
%!   agree(@(x) norm(x, p{1}), {[3, 0, -4]}, 16);
%! end
%! for x = {[3e200, 4e200], [3e-200, 4e-200], [0, 0], [Inf, 1], [NaN, 1], [], [1, NaN; 2, 3], true}
%!   agree(@norm, x, 4);
%! end
%! agree(@(x) norm(x, 'rows'), {magic(4)}, 4);
%! agree(@(x) norm(x, 1, 'columns'), {magic(4)});
%! agree(@(x) vecnorm(x, Inf, 2), {[1, NaN; -3, 2]});
%! agree(@(x) vecnorm(x, 2, 3), {[1, -2]});
%! agree(@(x) vecnorm(x, 0), {[1, -2]});
%! agree(@(x) norm(x, 'fro'), {single([])});
%! agree(@vecnorm, {[]});
%! agree(@vecnorm, {zeros(0, 3)});
%! assert_same(norm(gpuArray([1, 2]), -1), 2 / 3, 4);

%!error <1, 2, Inf or 'fro', not 3> norm(gpuArray(magic(3)), 3)
%!error <no norm but 'fro'> norm(gpuArray(ones(2, 2, 2)))

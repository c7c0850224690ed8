% Totals, means, variances and truth tests, against the host's.

%!function each_total(x, varargin)
%!  for f = {@sum, @prod, @sumsq, @mean, @cumsum, @cumprod, @any, @all}
%!    agree(@(x) f{1}(x, varargin{:}), {x}, 16);
%!  end
%!  agree(@(x) var(x, 0, varargin{:}), {x}, 16);
%!  agree(@(x) std(x, 1, varargin{:}), {x}, 16);
%!endfunction

%!shared x, g
%! x = sample([3, 4, 2], 'double');
%! x([2, 10, 11, 12, 16, 18]) = NaN;
%! g = gpuArray(x);

%!test
%! for kind = merge(on_gpu(), {'complex single', 'int8'}, all_kinds())
%!   each_total(sample([3, 4], kind{1}));
%!   agree(@nnz, {sample([3, 4], kind{1})});
%! end

%!test
%! for dimension = merge(on_gpu(), {2}, {1, 2, 3, 4, 12})
%!   each_total(sample([3, 4, 2], 'double'), dimension{1});
%! end
%! if ~on_gpu()
%!   cellfun(@each_total, {x, 5, sample([1, 5], 'double'), sample([1, 1, 5], 'double')});
%! end

%!test  % several dimensions, and NaN left out
%! y = reshape(permute(x, [1, 3, 2]), 6, 4);
%! for f = {@sum, @prod, @mean}
%!   numbers = @(x) f{1}(x(~isnan(x)));
%!   assert_same(f{1}(g, [3, 1], 'omitnan'), cellfun(numbers, num2cell(y, 1)), 16);
%! end
%! assert_same(sum(g, 'all', 'includenan'), NaN);
%! assert_same(std(g, 0, 'all', 'omitnan'), std(x(~isnan(x))), 16);
%! assert_same(var(gpuArray([1, NaN, 1; NaN, NaN, 3]), 'omitnan'), [0, NaN, 2]);
%! assert_same(cumsum(gpuArray([1, NaN, 2, 4]), 'reverse', 'omitnan'), [7, 6, 6, 4]);
%! assert_same(any(gpuArray([NaN, 0; 0, 0]), 'all'), false);

%!test
%! agree(@(x, w) var(x, w, 2), {sample([3, 4], 'double'), [1, 0, 2, 3]}, 16);
%! agree(@(x) std(x, [], []), {sample([3, 4], 'double')}, 16);
%! assert_same(sum(gpuArray(single([1, 2 ^ -30])), 'double'), 1 + 2 ^ -30);
%! agree(@(x) mean(x, 'native'), {int8([100, 101, 1])});
%! agree(@(x) prod(x, 'native'), {int8([100, 2, -3; 1, 2, 3])});
%! agree(@(x) sum(x, 'native'), {[true, true, false]});

%!test  % native sums saturate at every step
%! for kind = merge(on_gpu(), {'int8'}, {'int8', 'uint8', 'int32', 'int64', 'uint64'})
%!   y = cast(randn(merge(on_gpu(), 3, 21), 5) * double(intmax(kind{1})) / 2, kind{1});
%!   agree(@(y) sum(y, 'native'), {y});
%!   agree(@(y) cumsum(y, 'native'), {y});
%! end
%! agree(@(y) sum(y, 'native'), {zeros(0, 2, 'int8')});

%!test  % empties, by MATLAB's rules
%! for f = {@sum, @prod, @any, @all, @var, @cumsum}
%!   for dims = {[0, 0], [0, 3], [3, 0], [1, 0]}
%!     agree(f{1}, {zeros(dims{1})});
%!   end
%! end
%! assert_same(sum(gpuArray([]), 1), zeros(1, 0));
%! assert_same(mean(gpuArray([])), NaN);
%! assert_same(mean(gpuArray(zeros(0, 3))), NaN(1, 3));

%!test
%! s = sprandn(5, 4, 0.5);
%! for a = merge(on_gpu(), {s}, {s, 1i * s, s > 0, sparse(0, 3)})
%!   agree(@sum, a, 4);
%!   agree(@(a) sum(a, 2), a, 4);
%!   agree(@nnz, a);
%! end
%! assert_same(sum(gpuArray(s), 'all'), sum(s(:)), 16);
%! assert_same(sum(gpuArray(s), 3), s);

%!test
%! a = gpuArray([1, 2; 3, 4]);
%! assert(isequal(a, [1, 2; 3, 4], a), true);
%! assert([isequal(a, a + 1), isequal(a, 1:4), isequal(g, g), isequal(a, {1}), isequal(a, a, 0)], false(1, 5));

%!test
%! [a, b] = deal(gpuArray(sample([40, 30], 'single')), gpuArray(sample([40, 30], 'single')));
%! assert(kernels_of(@() sum(a .* b, 'all')), 1);
%! assert(kernels_of(@() sum(sum(a .* b))) <= 2);
%! normalised = @(e) e ./ sum(e);
%! assert(kernels_of(@() normalised(exp(a - max(a)))), 1);
%! assert(kernels_of(@() (a - mean(a, 2)) ./ std(a, 0, 2)), 1);

%!error <positive integer, not 0> sum(g, 0)
%!error <positive integer, not 1.5> any(g, 1.5)
%!error <dimension 1 is given twice> sum(g, [1, 1])
%!error <dimensions are given twice> sum(g, 1, 'all')
%!error <one dimension, not 2> cumsum(g, [1, 2])
%!error <'extra' is not supported> sum(g, 'extra')
%!error <'native' clashes> sum(g, 'double', 'native')
%!error <0, 1 or a vector> var(g, 2)
%!error <2 weights do not suit> var(g, [1, 2])
%!error <must not be negative> var(g, [1, -1, 1])
%!error <sparse> mean(gpuArray(speye(2)))

% Extremes, sorts and medians: ties, NaN and complex numbers.

%!function x = with_ties(dims, kind)
%!  x = sample(dims, kind);
%!  if isfloat(x)
%!    x = round(x);
%!    x(rand(dims) < 0.2) = NaN;
%!    x(:, end) = NaN;
%!  end
%!endfunction

%!function each_order(x, dimension, count)
%!  agree(@(x) min(x, [], dimension), {x}, 0, count);
%!  agree(@(x) max(x, [], dimension), {x}, 0, count);
%!  agree(@(x) cummin(x, dimension), {x}, 0, count);
%!  agree(@(x) cummax(x, dimension), {x}, 0, count);
%!  agree(@(x) sort(x, dimension), {x}, 0, count);
%!  agree(@(x) sort(x, dimension, 'descend'), {x}, 0, count);
%!endfunction

%!shared g
%! g = gpuArray([4, NaN, 1; 2, 7, 7]);

%!test
%! for kind = merge(on_gpu(), {'double', 'complex single'}, all_kinds())
%!   each_order(with_ties([6, 4], kind{1}), 1, 2);
%! end

%!test
%! for dimension = merge(on_gpu(), 2, 1:3)
%!   each_order(with_ties([3, 5, 2], 'double'), dimension, 1);
%! end

%!test
%! for dims = {[0, 0], [0, 3], [3, 0], [1, 0]}
%!   cellfun(@(f) agree(f, {zeros(dims{1})}, 0, 2), {@max, @cummin, @sort});
%! end
%! agree(@(x) max(x, [], 2), {zeros(0, 3)}, 0, 2);
%! agree(@(x) max(x, [], 4), {[1, 2; 3, 4]}, 0, 2);
%! agree(@(x) sort(x, 4), {[3, 2; 1, 4]});

%!test
%! [m, i] = max(g, [], 'all');
%! assert(gather([m, i]), [7, 4]);
%! [m, i] = min(g, [], 2, 'linear');
%! assert(gather([m, i]), [1, 5; 2, 2]);
%! [m, i] = max(g, [], 'includenan');
%! assert(gather([m; i]), [4, NaN, 7; 1, 1, 2]);
%! [m, i] = cummax(g, 2, 'reverse');
%! assert(gather([m, i]), [4, 1, 1, 1, 3, 3; 7, 7, 7, 3, 3, 3]);
%! assert_same(max(g, 3, 'includenan'), [4, NaN, 3; 3, 7, 7]);

%!test
%! for pair = {{[1, NaN, 5], [2; NaN]}, {single([1, 5]), 3}, {int8([1, 100]), 4.7}, {[true, false], false}, ...
%!             {int8([1, 9]), int16(4)}, {int8(1), uint8(1)}, {[3i, 1], 2}, {1:2, 1:3}, {1, []}}
%!   agree(@max, pair{1});
%!   if ~on_gpu(), agree(@min, pair{1}); end
%! end
%! assert_same(max(gpuArray([1i, NaN, 1i]), [-1, 1i, NaN]), [-1, 1i, 1i]);

%!test
%! for kind = merge(on_gpu(), {'double'}, {'double', 'single', 'complex double', 'logical', 'int32'})
%!   agree(@median, {sample([4, 3], kind{1})}, 1);
%!   agree(@(x) median(x, 2), {sample([4, 3], kind{1})}, 1);
%! end
%! assert_same(median(g), [3, NaN, 4]);
%! assert_same(median(g, 'all', 'omitnan'), 4);
%! assert_same(median(gpuArray(int8([127, -128, -1; 126, -127, 0]))), int8([127, -128, -1]));
%! assert_same(median(gpuArray(zeros(0, 2))), [NaN, NaN]);

%!assert(kernels_of(@() max(max(g, 0) .* 2, [], 2)), 1)

%!error <must be \[\]> max(g, 1, 2)
%!error <no indices> [m, i] = max(g, 1);
%!error <need the option 'linear'> [m, i] = max(g, [], [1, 2]);
%!error <not char> max(g, 'a')
%!error <'ComparisonMethod' is not supported> sort(g, 'ComparisonMethod', 'real')
%!error <sparse> sort(gpuArray(speye(2)))

% filter, fftfilt and resample.

%!shared b, a
%! [b, a] = deal([0.5, -1, 2], [2, 0.5, 0.25]);

%!test
%! agree(@filter, {b, a, randn(1, 20)}, 50, 2);
%! agree(@filter, {b', 2, randn(9, 3)}, 50, 2);
%! agree(@(x, states) filter(b, a, x, states), {randn(1, 20), [1, 2]}, 50, 2);
%! x = randn(5, 4, 3);
%! agree(@(x, states) filter(b, a, x, states, 2), {x, randn(2, 5, 3)}, 50, 2);
%! agree(@(x, states) filter(b, 1, x, states, 3), {x, randn(2, 5, 4)}, 50, 2);
%! agree(@(x) filter(2, 4, x), {x}, 50, 2);
%! agree(@(x) filter(1:30, a, x, [], 1), {randn(50, 1)}, 50, 2);

%!test
%! agree(@(x) filter(b, a, x), {sample([20, 1], 'single')}, 50, 2);
%! agree(@(x) filter(single(b), a, x), {sample([20, 1], 'int8')}, 50);
%! agree(@(x) filter(b, a, x, single([1i, 0])), {randn(20, 1)}, 50, 2);
%! agree(@(x) filter([], 1, x), {1:3});
%! agree(@(x) filter(b, a, x, ones(2, 3)), {zeros(0, 3)}, 0, 2);
%! agree(@(x) filter(b, a, x), {[]}, 0, 2);

%!error <first element of A must not be 0> filter(1, [0, 1], gpuArray(1:3))
%!error <first element of A must not be 0> filter(1, gpuArray(0), 1:3)
%!error <must be 2x3, not 3x2> filter(b, a, gpuArray(ones(4, 3)), ones(3, 2))
%!error <no dimension 3> filter(b, a, gpuArray(1:3), [], 3)

%!test
%! agree(@fftfilt, {b', randn(1, 20)}, 50);
%! agree(@(b, x) fftfilt(b, x, 16), {b, randn(20, 3)}, 50);
%! agree(@fftfilt, {1:7, single([1; 2i])}, 50);
%! agree(@fftfilt, {b, zeros(3, 0)});
%! x = randn(20, 2);
%! assert_same(fftfilt([b; a]', gpuArray(x)), [filter(b, 1, x(:, 1)), filter(a, 1, x(:, 2))], 50);
%! assert_same(fftfilt([b; a]', gpuArray(x(:, 1)')), ...
%!             [filter(b, 1, x(:, 1)), filter(a, 1, x(:, 1))], 50);

%!error <a column for each> fftfilt(ones(3, 2), gpuArray(ones(5, 3)))
%!error <must not be empty> fftfilt([], gpuArray(1:3))

%!function taps = low_pass(p, q, neighbours, beta)
%!  n = -neighbours * max(p, q):neighbours * max(p, q);
%!  taps = sinc(n / max(p, q)) .* besseli(0, beta * sqrt(1 - (n / n(end)) .^ 2));
%!  taps *= p / sum(taps);
%!endfunction

%!function y = resampled(x, p, q, taps)
%!  raised = kron([x; zeros(numel(taps), columns(x))], eye(p, 1));
%!  y = filter(taps, 1, raised)(1 + floor(numel(taps) / 2) + (0:q:rows(x) * p - 1), :);
%!endfunction

%!test
%! x = randn(31, 2);
%! g = gpuArray(x);
%! [y, taps] = resample(g, 6, 4);
%! assert_same(taps, low_pass(3, 2, 10, 5), 100);
%! assert_same(y, resampled(x, 3, 2, low_pass(3, 2, 10, 5)), 100);
%! assert_same(resample(g, 2, 5, 4), resampled(x, 2, 5, low_pass(2, 5, 4, 5)), 100);
%! assert_same(resample(g, 2, 5, 4, 8), resampled(x, 2, 5, low_pass(2, 5, 4, 8)), 100);
%! assert_same(resample(g, 3, 2, 1:5), resampled(x, 3, 2, 1:5), 100);
%! assert_same(resample(g, 3, 2, 1:6), resampled(x, 3, 2, 1:6), 100);
%! assert_same(resample(gpuArray(x'), 3, 2, 'Dimension', 2), gather(y)', 100);
%! assert_same(resample(gpuArray(single(x(:, 1)')), 3, 2), single(gather(y)(:, 1)'), 100);
%! assert_same(resample(gpuArray(1:3), 3, 1, 0), [1, 1, 2, 2, 2, 3, 3, 3, 0], 4);
%! assert_same(resample(g, 2, 2), x);

%!error <P must be at least 1> resample(gpuArray(1:9), 0, 1)
%!error <P must be a scalar> resample(gpuArray(1:9), 1:9, 100)
%!error <option 'spline'> resample(gpuArray(1:9), 1:9, 100, 'spline')
%!error <at most> resample(gpuArray(1:9), 2, 1, 2 ^ 62)

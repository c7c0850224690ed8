% Convolution and correlation.

%!test
%! for shape = {'full', 'same', 'valid'}
%!   for dims = {[1, 7], [4, 1]; [3, 1], [1, 3]; [2, 1], [1, 6]; [1, 1], [2, 1]; [1, 0], [1, 2]}'
%!     agree(@(a, b) conv(a, b, shape{1}), {randn(dims{1}), randn(dims{2})}, 20);
%!   end
%!   for dims = {[7, 6], [3, 2]; [2, 5], [4, 3]; [0, 3], [2, 2]}'
%!     data = {randn(dims{1}), randn(dims{2})};
%!     agree(@(a, b) conv2(a, b, shape{1}), data, 20);
%!     agree(@(a, b) filter2(b, a, shape{1}), data, 20);
%!     agree(@(a, u) conv2(u, [1; -2], a, shape{1}), {data{1}, randn(1, 3)}, 20);
%!   end
%!   agree(@(a, b) convn(a, b, shape{1}), {randn(5, 4, 3), randn(2, 3)}, 20);
%!   agree(@(a, b) convn(a, b, shape{1}), {randn(5, 4), randn(2, 1, 2)}, 20);
%! end

%!test
%! for kinds = {'single', 'double'; 'int8', 'logical'; 'double', 'complex single'}'
%!   agree(@conv, {sample([1, 9], kinds{1}), sample([1, 3], kinds{2})}, 20);
%! end
%! agree(@filter2, {[1i, 2], ones(2)}, 20);
%! agree(@(x) conv(x, single([0.5, 0, 1]), 'valid'), {int8([100, 127, 3, 4])}, 20);

%!test  # a NaN reaches only its neighbours, also where transforms do the work
%! x = randn(1, 6000);
%! x(100) = NaN;
%! taps = randn(1, 900);
%! assert_same(conv(gpuArray(x), taps), conv(x, taps), 200);

%!test  # the valid sums of a few host taps fuse with what follows
%! x = sample([9, 8], 'single');
%! g = gpuArray(x);
%! laplacian = [0, 1, 0; 1, -4, 1; 0, 1, 0];
%! [count, edges] = kernels_of(@() abs(conv2(g, laplacian, 'valid')));
%! assert(count, 1);
%! assert_same(edges, abs(conv2(x, laplacian, 'valid')), 20);
%! agree(@(x) conv2(x, zeros(2), 'valid'), {x});

%!error <must be a vector, not 2x2> conv(gpuArray(eye(2)), 1:2)
%!error <not 2x2x2> conv2(gpuArray(ones(2, 2, 2)), 1)
%!error <first kernel must be a vector> conv2(eye(2), 1:2, gpuArray(eye(2)))
%!error <'full', 'same' or 'valid'> convn(gpuArray(1), 1, 'wide')

%!function r = at_lags(x, y, most)
%!  r = zeros(2 * most + 1, 1, class(x));
%!  for lag = -most:most
%!    n = max(1, 1 - lag):min(numel(y), numel(x) - lag);
%!    r(lag + most + 1) = sum(x(n + lag)(:) .* conj(y(n)(:)));
%!  end
%!endfunction

%!test
%! [x, y] = deal(sample([11, 1], 'complex double'), sample([1, 7], 'complex double'));
%! [r, lags] = xcorr(gpuArray(x), y);
%! assert_same(r, at_lags(x, y, 10), 20);
%! assert_same(lags, -10:10);
%! for most = [0, 2, 5, 13]
%!   assert_same(xcorr(x, gpuArray(y), most), at_lags(x, y, most), 20);
%!   assert_same(xcorr(gpuArray(y), x, most), at_lags(y, x, most).', 20);
%!   assert_same(xcorr(gpuArray(x), most), at_lags(x, x, most), 20);
%! end

%!test
%! x = sample([6, 2], 'single');
%! [a, b] = deal(x(:, 1), x(:, 2));
%! r = [at_lags(a, a, 7), at_lags(a, b, 7), at_lags(b, a, 7), at_lags(b, b, 7)];
%! assert_same(xcorr(gpuArray(x)), r(3:end - 2, :), 20);
%! assert_same(xcorr(gpuArray(x), 7, 'biased'), r / 6, 20);
%! assert_same(xcorr(gpuArray(x), 7, 'unbiased'), r ./ max(6 - abs(-7:7)', 1), 20);
%! assert_same(xcorr(gpuArray(x), 7, 'normalized'), r ./ kron(vecnorm(x), vecnorm(x)), 20);
%! assert_same(xcorr(gpuArray(a), b, 'coeff'), r(3:end - 2, 2) / norm(a) / norm(b), 20);
%! assert_same(xcorr(gpuArray(a), 'coeff'), r(3:end - 2, 1) / sumsq(a), 20);

%!error <different lengths> xcorr(gpuArray(1:3), 1:2, 'biased')
%!error <X must be a vector> xcorr(gpuArray(eye(2)), 1:2)
%!error <must not be empty> xcorr(gpuArray([]))
%!error <option 'scaled'> xcorr(gpuArray(1:3), 'scaled')
%!error <too great> xcorr(gpuArray(1:3), 2 ^ 62)

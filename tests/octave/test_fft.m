% Fourier transforms, their shifts and the analytic signal.

%!test
%! x = sample([6, 5, 3], 'complex double');
%! for f = {@fft, @ifft, @fft2, @ifft2, @fftn, @ifftn, @(x) fft(x, 9), @(x) ifft(x, 3, 2), ...
%!          @(x) fft(x, [], 3), @(x) fft2(x, 3), @(x) ifft2(x, 7, 3), @(x) fftn(x, [7, 1, 3])}
%!   agree(f{1}, {x}, 20);
%! end

%!test
%! for kind = {'single', 'complex single', 'double', 'logical', 'int16'}
%!   agree(@(x) fft(x), {sample([1, 12], kind{1})}, 20);
%! end
%! agree(@(x) ifft(x, 32), {sample([20, 3], 'single')}, 20);
%! agree(@(x) fft(x, 3), {5}, 20);
%! agree(@(x, n) fft(x, n), {1:3, 5}, 20);

%!test
%! for dims = {[0, 0], [0, 3], [3, 0], [1, 0], [2, 0, 2], [2, 2, 0]}
%!   for f = {@fft, @(x) ifft(x, 2), @(x) fft(x, 2, 2), @fft2, @(x) fft2(x, 2, 3), @fftshift}
%!     agree(f{1}, {zeros(dims{1}, 'single')});
%!   end
%! end
%! agree(@(x) fft(x, 0), {1:3});
%! agree(@(x) fft2(x, 0, 3), {eye(2)});
%! assert_same(fftn(gpuArray(zeros(0, 3))), zeros(0, 3));

%!test  # a spectrum that is taken as symmetric has a real inverse
%! for dims = {[6, 5], [1, 7], [1, 3, 6]}
%!   x = sample(dims{1}, 'double');
%!   for pair = {@fft, @fft2, @fftn; @ifft, @ifft2, @ifftn}
%!     back = pair{2}(gpuArray(pair{1}(x)), 'symmetric');
%!     assert(isreal(back));
%!     assert_same(back, x, 20);
%!   end
%! end
%! assert_same(ifft(gpuArray([4 + 1i, 2i, 99]), 3, 2, 'symmetric'), ifft([4, 2i, -2i]), 20);
%! assert(~isreal(ifft(fft(gpuArray(1:3)), 'nonsymmetric')));

%!test
%! x = sample([4, 5, 2], 'double');
%! for f = {@fftshift, @ifftshift, @(x) fftshift(x, 1), @(x) ifftshift(x, 2), @(x) fftshift(x, 4)}
%!   agree(f{1}, {x});
%! end
%! agree(@fftshift, {int8(1:5)});

%!test  # transform, product, inverse and crop are one kernel
%! x = gpuArray(sample([50, 4], 'complex single'));
%! gain = gpuArray(sample([64, 1], 'single'));
%! assert(kernels_of(@() abs(ifft(fft(x, 64) .* gain)(1:50, :))), 1);

%!test  # FFTW's threads are for the host's transforms alone
%! gather(fft(gpuArray(ones(12, 1e5))));  # starts the core's own
%! threads = fftw('threads');
%! unwind_protect
%!   fftw('threads', 3);
%!   x = sample([1234, 2], 'complex double');
%!   tasks = @() numel(dir('/proc/self/task'));
%!   before = tasks();
%!   spectrum = gather(fft(gpuArray(x), 4096));
%!   assert(on_gpu() || tasks() == before);
%!   assert(spectrum, fft(x, 4096), 1e-11);
%!   assert(tasks() > before);
%! unwind_protect_cleanup
%!   fftw('threads', threads);
%! end

%!function z = analytic(x, n)
%!  gains = 2 * ((0:n - 1)' < n / 2) + ((0:n - 1)' == n / 2);
%!  gains(1) = 1;
%!  z = ifft(fft(x, n) .* gains);
%!endfunction

%!test
%! x = sample([12, 2], 'double');
%! assert_same(hilbert(gpuArray(x)), analytic(x, 12), 50);
%! assert_same(hilbert(gpuArray(x), 15), analytic(x, 15), 50);
%! assert_same(hilbert(gpuArray(single(x(:, 1)')), 9), analytic(single(x(:, 1)), 9).', 50);
%! assert_same(hilbert(gpuArray([])), []);
%!warning <imaginary parts are ignored> hilbert(gpuArray([1i, 2, 3]));

%!error <at least 0> fft(gpuArray(1:3), -1)
%!error <must be an integer> fft(gpuArray(1:3), 2.5)
%!error <1x3 array has no dimension 3> fft(gpuArray(1:3), [], 3)
%!error <must have 2 elements> fftn(gpuArray(1:3), [1, 2, 3])
%!error <must not be negative> fftn(gpuArray(1:3), [1, -1])
%!error <option 'hermitian'> ifft(gpuArray(1:3), 'hermitian')
%!error <too many input> ifft(gpuArray(1:3), 3, 2, 1)
%!error <must be real> fft(gpuArray(1:3), 'symmetric')
%!error <use full> fft(gpuArray(speye(2)))
%!error fft(gpuArray(1:3), 2 ^ 61)

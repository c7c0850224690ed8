function kronecker_sum(n)
  % kronecker_sum(n) finds sum(sum(kron(a, b))) for n-by-n matrices in three ways, and times them.
  %
  % The host stores all n^4 products. A gpuArray fuses them into the sum, and stores none. Nor does
  % the kernel in kronecker_sum.cu, which has to be written by hand.
  if nargin < 1
    n = 80;
  end
  [a, b] = deal(rand(n), rand(n));
  built_in = @(x, y) sum(sum(kron(x, y)));
  expected = sum(a(:)) * sum(b(:));

  started = tic;
  total = built_in(a, b);
  report('host', total, expected, toc(started));

  [a, b] = deal(gpuArray(a), gpuArray(b));
  report('gpuArray', built_in(a, b), expected, gputimeit(@() built_in(a, b)));

  device = gpuDevice();
  if device.Index == 0
    disp('The CUDAKernel is left out, since it needs a GPU.');
    return
  end
  kernel = parallel.gpu.CUDAKernel([mfilename('fullpath'), '.cu']);
  [threads, shares] = deal(256, 32);
  kernel.ThreadBlockSize = threads;
  kernel.GridSize = [ceil(numel(a) / threads), shares];
  partial_sums = zeros(numel(a) * shares, 1, 'like', a);
  by_hand = @() sum(feval(kernel, partial_sums, a, numel(a), b, numel(b)));
  report('CUDAKernel', by_hand(), expected, gputimeit(by_hand));
end

function report(method, total, expected, seconds)
  relative_error = abs(gather(total) / expected - 1);
  assert(relative_error < 1e-10, '%s gives a wrong sum', method);
  fprintf('%-10s %10.3f ms, relative error %.0e\n', method, 1e3 * seconds, relative_error);
end

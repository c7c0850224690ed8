function laplacian(m)
  % laplacian(m) builds the five-point Laplacian of an m-by-m grid as a sparse matrix, and applies
  % it, on the host and on the device.
  if nargin < 1
    m = 1000;
  end
  T = spdiags(ones(m, 1) * [-1, 2, -1], -1:1, m, m);
  u = rand(m ^ 2, 1);
  build = @(T) kron(speye(m), T) + kron(T, speye(m));

  started = tic;
  A = build(T);
  building = toc(started);
  started = tic;
  expected = A * u;
  report('host', building, toc(started));

  [T, u] = deal(gpuArray(T), gpuArray(u));
  device_A = build(T);
  assert(isequal(gather(device_A), A), 'the matrices differ');
  assert(gather(norm(device_A * u - expected, Inf)) < 1e-13, 'the products differ');
  report('gpuArray', gputimeit(@() build(T)), gputimeit(@() device_A * u));
end

function report(method, building, applying)
  fprintf('%-10s %10.3f ms to build, %10.3f ms to apply\n', method, 1e3 * building, 1e3 * applying);
end

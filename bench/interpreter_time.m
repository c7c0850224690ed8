% Prints the interpreter's time for an op on 4 by 4 gpuArrays, with its share of planning, launching
% and release. Each result feeds the next op, so none is dropped. Run it with the package loaded.
OPS_A_FLUSH = 32;
FLUSHES_A_BATCH = 20;
statements = {'x = x + y', 'x = x .* 1', 'x = 1 * x', 'x = -x', 'x = abs(x)', 'x = max(x, y)', ...
              'x = single(x)', 'x = x''', 'x = reshape(x, 4, 4)', 'x = x(:, 4:-1:1)', ...
              'x(2, :) = 0', 'x = cumsum(x, 3)'};
device = gpuDevice();
fprintf('%s: microseconds an op\n', device.Name);
for statement = statements
  start = single(magic(4));
  chain = repmat([statement{1}, '; '], 1, OPS_A_FLUSH);
  loop = ['for i = 1:FLUSHES_A_BATCH, ', chain, 'fusemat_gateway(''flush''); end'];
  [x, y] = deal(start, ones(4, 'single'));
  eval(loop);
  expected = x;
  seconds = zeros(1, 6);
  for batch = 1:numel(seconds)
    [x, y] = deal(gpuArray(start), gpuArray(ones(4, 'single')));
    eval(['began = tic; ', loop, ', wait(device); seconds(batch) = toc(began);']);
    assert(isequal(gather(x), expected));
  end
  fprintf('  %-24s%6.1f\n', statement{1}, ...
          1e6 * median(seconds(2:end)) / (OPS_A_FLUSH * FLUSHES_A_BATCH));
end

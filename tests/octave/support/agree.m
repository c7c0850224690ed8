function agree(f, data, roundings, count)
  % f gives the host's first `count` results, for any choice of its data as gpuArrays; and where
  % the host refuses, so do we. The data are a cell of f's arguments.
  if nargin < 3, roundings = 0; end
  if nargin < 4, count = 1; end
  [expected, results] = deal(cell(1, count));
  try
    [expected{:}] = f(data{:});
  catch
    moved = cellfun(@gpuArray, data, 'UniformOutput', false);
    fail('[results{:}] = f(moved{:})');
    return
  end
  for choice = 1:2 ^ numel(data) - 1
    moved = data;
    chosen = logical(bitget(choice, 1:numel(data)));
    moved(chosen) = cellfun(@gpuArray, data(chosen), 'UniformOutput', false);
    try
      [results{:}] = f(moved{:});
      cellfun(@(result, value) assert_same(result, value, roundings), results, expected);
    catch failure
      kinds = cellfun(@(x) [class(x), mat2str(size(x))], data, 'UniformOutput', false);
      error('%s of %s, with %s on the device:\n%s', func2str(f), strjoin(kinds, ', '), ...
            mat2str(find(chosen)), failure.message);
    end
  end
end

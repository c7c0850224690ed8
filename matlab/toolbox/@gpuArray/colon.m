function r = colon(varargin)
  % first:last and first:step:last. The length depends on them, so it waits for those on the device.
  [varargin{:}] = gather(varargin{:});
  range = colon(varargin{:});  % Octave keeps it as three numbers
  if numel(range) <= 2
    r = gpuArray(range);
    return
  end
  step = 1;
  if nargin == 3
    step = varargin{2}(1);
  end
  if isinteger(range) && isfloat(step)
    step = int64(step);
  end
  r = fusemat_gateway('range', numel(range), range(1), real(step), range(end));
end

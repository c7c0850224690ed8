function device = gpuDevice(index)
  % d = gpuDevice describes the device that new gpuArrays go to: a GPU, or without one the CPU.
  % d = gpuDevice(index) first selects a GPU, counted from 1, or with 0 the CPU, and resets it.
  % gpuDevice([]) only resets. See also wait(d) and reset(d).
  if nargin > 0
    if isequal(index, 0)
      fusemat_gateway('device', 'cpu');
    elseif isnumeric(index) && isscalar(index) && any(index == 1:gpuDeviceCount())
      fusemat_gateway('device', sprintf('cuda:%d', index - 1));
    elseif ~isempty(index)
      error('fusemat:device', 'gpuDevice: the index must be 0, or a GPU''s up to %d', ...
            gpuDeviceCount());
    end
    fusemat_gateway('reset');
  end
  device = parallel.gpu.CUDADevice(fusemat_gateway('device'));
end

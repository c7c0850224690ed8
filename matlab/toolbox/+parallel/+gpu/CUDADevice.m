classdef CUDADevice < handle
  % What gpuDevice returns. The CPU has the Index 0.
  properties (SetAccess = private)
    Name
    Index
    ComputeCapability
    MultiprocessorCount
    TotalMemory
    SupportsDouble = true
    DeviceSupported = true
  end
  properties (Dependent)
    AvailableMemory
  end
  properties (Access = private)
    core_name
  end

  methods
    function device = CUDADevice(core_name)
      facts = fusemat_gateway('gpuDevice', core_name);
      device.core_name = core_name;
      device.Name = facts.model;
      device.Index = sum(sscanf(core_name, 'cuda:%d') + 1);
      device.ComputeCapability = sprintf('%.1f', facts.architecture / 10);
      device.MultiprocessorCount = facts.multiprocessors;
      device.TotalMemory = facts.total_bytes;
    end

    function bytes = get.AvailableMemory(device)
      facts = fusemat_gateway('gpuDevice', device.core_name);
      bytes = facts.free_bytes;
    end

    function wait(~)
      % Runs all queued work, and waits for it.
      fusemat_gateway('wait');
    end

    function reset(~)
      % Frees all gpuArrays and CUDAKernels, which then give errors.
      fusemat_gateway('reset');
    end

    function disp(device)
      fprintf('  %s (index %d): %d multiprocessors, %.1f of %.1f GiB available\n', device.Name, ...
              device.Index, device.MultiprocessorCount, ...
              [device.AvailableMemory, device.TotalMemory] / 2 ^ 30);
    end
  end
end

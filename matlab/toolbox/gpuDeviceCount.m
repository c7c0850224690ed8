function count = gpuDeviceCount(~)
  % The number of GPUs. If it is 0, gpuArrays work on the CPU.
  count = fusemat_gateway('gpuDeviceCount');
end

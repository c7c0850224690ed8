function answer = canUseGPU()
  % Whether new gpuArrays go to a GPU, and not to the CPU.
  answer = ~strcmp(fusemat_gateway('device'), 'cpu');
end

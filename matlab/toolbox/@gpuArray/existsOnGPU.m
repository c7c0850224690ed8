function answer = existsOnGPU(a)
  % Whether a gpuArray still has its data, which a reset of the device takes away.
  answer = fusemat_gateway('existsOnGPU', a.handle);
end

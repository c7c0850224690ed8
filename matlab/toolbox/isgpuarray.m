function answer = isgpuarray(x)
  % Whether x is a gpuArray.
  answer = isa(x, 'gpuArray');
end

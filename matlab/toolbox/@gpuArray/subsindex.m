function places = subsindex(a)
  % Gathers a gpuArray that indexes a host array. The places count from 0.
  indices = gather(a);
  if islogical(indices)
    indices = find(indices);
  end
  places = double(indices) - 1;
end

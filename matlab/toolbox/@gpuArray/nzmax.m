function count = nzmax(a)
  % How many elements a gpuArray stores. For a sparse one it waits.
  if issparse(a)
    count = nzmax(gather(a));
  else
    count = numel(a);
  end
end

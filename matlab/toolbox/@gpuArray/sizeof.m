function bytes = sizeof(a)
  % The bytes that gather(a) takes. For a sparse gpuArray it waits.
  if issparse(a)
    bytes = sizeof(gather(a));
  else
    bytes = numel(a) * sizeof(cast(0, underlyingType(a))) * (1 + ~isreal(a));
  end
end

function name = underlyingType(x)
  % The class of the elements of a gpuArray, or else that of x.
  name = class(x);
end

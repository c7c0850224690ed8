function values = counts(values, property, least, count)
  % A property of a CUDAKernel, as a row of so many integers. Those left out are 1.
  values = gather(values);
  if ~isnumeric(values) || ~isreal(values) || isempty(values) || numel(values) > count || ...
     ~all(values(:) >= least & values(:) < 2 ^ 31 & values(:) == fix(values(:)))
    error('fusemat:argument', 'CUDAKernel: %s takes at most %d integers, from %d to 2^31 - 1', ...
          property, count, least);
  end
  values = [full(double(values(:).')), ones(1, count - numel(values))];
end

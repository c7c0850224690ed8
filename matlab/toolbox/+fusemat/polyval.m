function y = polyval(p, x)
  % polyval for a gpuArray, by Horner's rule, which fuses.
  if ~isfloat(p) || ~isfloat(x) || ~(isvector(p) || isempty(p))
    error('fusemat:argument', 'polyval: expected a vector and an array, both single or double');
  end
  zero = cast(0, underlyingType(p)) + cast(0, underlyingType(x));
  y = zeros(size(x), 'like', gpuArray(zero));
  if ~isempty(p)
    y = y + p(1);  % not 0 * x, which is NaN for an infinite x
  end
  for i = 2:numel(p)
    y = y .* x + p(i);
  end
end

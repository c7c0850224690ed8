function assert_same(result, expected, roundings)
  % A gpuArray has the class, the size and the values of a host array, and is complex if that is.
  % Reals may differ by so many roundings of the largest finite value.
  assert(isa(result, 'gpuArray'), 'the result is %s, not a gpuArray', class(result));
  assert(isreal(expected) || ~isreal(result), 'the result is not complex');
  values = gather(result);
  assert(class(values), class(expected));
  assert(size(values), size(expected));
  assert(issparse(values), issparse(expected));
  tolerance = 0;
  if nargin > 2 && isfloat(expected)
    finite = abs(expected(isfinite(expected)));
    tolerance = roundings * eps(class(expected)) * full(max([finite(:); 0]));
  end
  if ~isreal(values)
    [values, expected] = deal([real(values(:)), imag(values(:))], [real(expected(:)), imag(expected(:))]);
  end
  assert(full(values), full(expected), tolerance);
end

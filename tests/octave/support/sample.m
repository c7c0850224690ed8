function x = sample(dims, kind)
  % Random values of both signs, of a class or 'complex single' or 'complex double'.
  if strncmp(kind, 'complex ', 8)
    x = complex(sample(dims, kind(9:end)), sample(dims, kind(9:end)));
  elseif strcmp(kind, 'logical')
    x = rand(dims) > 0.5;
  else
    x = cast(randn(dims) * merge(any(strfind(kind, 'int')), 60, 1), kind);
  end
end

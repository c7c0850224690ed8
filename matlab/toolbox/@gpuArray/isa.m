function answer = isa(a, names)
  % A gpuArray is of its own class, and of its elements' categories: 'numeric', 'float', 'integer'.
  % isUnderlyingType tells whether those are 'double', for instance.
  answer = builtin('isa', a, names);
  if ~all(answer(:))
    in_category = @(name, has) strcmp(names, name) & has(a);
    answer = answer | in_category('numeric', @isnumeric) | in_category('float', @isfloat) | ...
             in_category('integer', @isinteger);
  end
end

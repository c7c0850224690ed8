function answer = isa(a, name)
  % An element is of its array's underlying class.
  answer = isa(cast(0, underlyingType(a.array)), name);
end

function answer = isUnderlyingType(x, name)
  % Whether underlyingType(x) is that name.
  answer = strcmp(underlyingType(x), name);
end

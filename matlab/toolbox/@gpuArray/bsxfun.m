function r = bsxfun(f, a, b)
  % bsxfun for a gpuArray: as arrayfun.

  % The common functions expand their arguments by themselves, and are quicker without arrayfun.
  if ischar(f), f = str2func(f); end
  common = {'plus', 'minus', 'times', 'rdivide', 'ldivide', 'power', 'eq', 'ne', 'lt', 'le', ...
            'gt', 'ge', 'and', 'or', 'xor', 'min', 'max', 'mod', 'rem', 'atan2', 'hypot'};
  if any(strcmp(func2str(f), common))
    r = f(a, b);
  else
    r = arrayfun(f, a, b);
  end
end

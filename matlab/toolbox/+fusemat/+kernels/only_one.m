function name = only_one(names, source, wanted)
  % The name of the one kernel that a CUDAKernel's arguments have left to choose from.
  names = unique(names);
  if ~isempty(wanted)
    wanted = sprintf(' named like ''%s''', wanted);
  end
  if isempty(names)
    error('fusemat:argument', 'CUDAKernel: %s has no kernel%s', source.name, wanted);
  elseif numel(names) > 1
    error('fusemat:argument', 'CUDAKernel: %s has several kernels%s; name one of %s', ...
          source.name, wanted, strjoin(names, ', '));
  end
  name = names{1};
end

function r = logical(a)
  % logical for a gpuArray: see "help gpuArray".

  % For if, while, && and ||, Octave calls this method again and again until the result is no
  % object. Unlike a program's call, these have no text for their argument.
  if strcmp(underlyingType(a), 'logical') && isempty(inputname(1, false))
    r = gather(a);
  else
    r = fusemat_gateway('logical', a);
  end
end

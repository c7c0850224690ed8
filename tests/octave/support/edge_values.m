function x = edge_values(kind)
  % A column of the values at which rounding, saturation and NaN show, of a kind that sample takes.
  x = [0; 1; -1; 2; 3; -7; 0.25; -0.5; 2.5; 0.3; 90; 127; -129; 7e4; 3e9; 1e30; Inf; -Inf; NaN];
  if strncmp(kind, 'complex ', 8)
    x = cast([0.5 + 0.25i; -2.5 + 1i; 3 - 4i; -4 + 3i; -0.3 - 0.7i], kind(9:end));
  elseif strcmp(kind, 'logical')
    x = [true; false];
  else
    x = cast(x, kind);
  end
end

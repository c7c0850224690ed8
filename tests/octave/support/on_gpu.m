function answer = on_gpu()
  answer = ~strcmp(fusemat_gateway('device'), 'cpu');
end

function kinds = matrix_kinds()
  % The floating kinds that sample takes. A GPU compiles kernels for each, so it gets only two.
  kinds = {'double', 'complex single', 'single', 'complex double'}(1:merge(on_gpu(), 2, 4));
end

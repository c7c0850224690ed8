function kinds = all_kinds()
  % What sample takes.
  kinds = {'double', 'single', 'complex double', 'complex single', 'logical', 'int8', 'int16', ...
           'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'};
end

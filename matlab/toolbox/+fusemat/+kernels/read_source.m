function source = read_source(name)
  % A file of C++ or PTX, or PTX itself: its `name`, `folder`, `text`, and `plain` text.
  if any(name == char(10))
    source = struct('name', 'the text', 'folder', '.', 'text', name);
  else
    source = read_file(name);
  end
  source.plain = fusemat.kernels.plain_text(source.text);
end

function source = read_file(name)
  [file, reason] = fopen(name, 'r');
  if file < 0
    error('fusemat:file', 'CUDAKernel: cannot read ''%s'': %s', name, reason);
  end
  folder = fileparts(fopen(file));
  text = char(reshape(fread(file, Inf, 'uint8'), 1, []));
  fclose(file);
  if any(text == 0)
    error('fusemat:file', 'CUDAKernel: %s is binary or UTF-16; save it as UTF-8 text', name);
  end
  text = strrep(text, fusemat.kernels.byte_order_mark(), '');
  text = strrep(strrep(text, char([13, 10]), char(10)), char(13), char(10));
  if isempty(folder)
    folder = '.';
  end
  source = struct('name', name, 'folder', folder, 'text', text);
end

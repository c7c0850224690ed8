function a = loadobj(saved)
  % The gpuArray of what saveobj made.
  saved = struct(saved);
  if isfield(saved, 'version') && isequal(saved.version, 1)
    a = gpuArray(saved.values);
  else
    % An error would keep the rest of the file from loading.
    warning('fusemat:stale', ['load: a gpuArray has no data. It was saved by a later fusemat, ', ...
            'or in Octave''s text or binary format, which leave the values out: use save -v7']);
    a = gpuArray(uint64(0), 'handle');
  end
end

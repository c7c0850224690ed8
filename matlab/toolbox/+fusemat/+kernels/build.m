function [code, declaration, entry] = build(varargin)
  % Compiles what the arguments of parallel.gpu.CUDAKernel name. The code runs, and the declaration
  % has the types of its parameters. Each is a struct that owns a handle.
  if nargin < 1 || nargin > 3 || ~iscellstr(varargin) || any(cellfun('size', varargin, 1) > 1)
    error('fusemat:arguments', 'CUDAKernel: expected (ptx, cu_or_prototype, name) or (cu, name)');
  end
  first = fusemat.kernels.read_source(varargin{1});
  is_ptx = ~isempty(regexp(first.plain, '^\s*\.version', 'once'));
  if is_ptx && nargin == 1
    error('fusemat:arguments', 'CUDAKernel: PTX needs its .cu file or a prototype too');
  elseif ~is_ptx && nargin == 3
    error('fusemat:argument', 'CUDAKernel: %s is not PTX, which opens with .version', first.name);
  end
  name = [varargin{2 + is_ptx:end}];

  if is_ptx
    [entry, function_name] = fusemat.kernels.find_entry(first, name);
    declaration = declare(varargin{2}, function_name);
    code = compile(first.plain, entry);
  else
    entry = name;
    if isempty(name)
      entry = fusemat.kernels.only_one(global_functions(first), first, '');
    end
    code = compile_file(first, entry);
    declaration = code;
  end
end

function kernel = compile(varargin)
  handle = fusemat_gateway('CUDAKernel', varargin{:});
  kernel = struct('handle', handle, 'owner', onCleanup(@() fusemat_gateway(handle)));
end

function option = headers_option()
  % NVRTC lacks C's headers. This folder has what device code needs of the usual ones.
  option = ['-I', fullfile(fileparts(mfilename('fullpath')), 'include')];
end

function kernel = compile_file(source, name)
  try
    kernel = compile(source.text, name, ['-I', source.folder], headers_option());
  catch failure
    cause = '';
    if ~isempty(strfind(failure.message, fusemat.kernels.byte_order_mark()))
      cause = 'save its headers without a byte order mark, which NVRTC cannot read: ';
    end
    error(failure.identifier, '%s: %s%s', source.name, cause, failure.message);
  end
end

function kernel = compile_prototype(prototype)
  prototype = fusemat.kernels.plain_text(prototype);
  if ~isempty(regexp(prototype, '[^\w\s,*:<>[\]]', 'once'))
    error('fusemat:prototype', 'CUDAKernel: ''%s'' is neither a file nor a list of types', ...
          prototype);
  end
  source = sprintf('#include <tmwtypes.h>\n__global__ void prototype(%s) {}\n', prototype);
  kernel = compile(source, 'prototype', headers_option());
end

function declaration = declare(cu_or_prototype, name)
  if ~any(cu_or_prototype == '.') && ~isfile(cu_or_prototype)
    declaration = compile_prototype(cu_or_prototype);
    return
  end
  source = fusemat.kernels.read_source(cu_or_prototype);
  try
    declaration = compile_file(source, name);
  catch failure
    % A file that was written for nvcc may have host code or headers that NVRTC refuses.
    if ~strcmp(failure.identifier, 'fusemat:compile')
      rethrow(failure);
    end
    [names, prototypes] = global_functions(source);
    prototypes = unique(prototypes(strcmp(names, regexprep(name, '.*:', ''))));
    declaration = compile_only_prototype(prototypes, name, failure);
  end
end

function declaration = compile_only_prototype(prototypes, name, failure)
  try
    assert(isscalar(prototypes));
    declaration = compile_prototype(prototypes{1});
  catch
    error('fusemat:prototype', ...
          'CUDAKernel: the parameters of %s cannot be read; give a prototype in place of %s', ...
          name, failure.message);
  end
end

function [names, prototypes] = global_functions(source)
  text = regexprep(source.plain, '__launch_bounds__\s*\((?:[^()]|\([^()]*\))*\)', ' ');
  found = regexp(text, '__global__[\w\s]*?\s(\w+)\s*(\([^()]*\))', 'tokens');
  names = cellfun(@(parts) parts{1}, found, 'UniformOutput', false);
  prototypes = cellfun(@(parts) parts{2}(2:end - 1), found, 'UniformOutput', false);
end

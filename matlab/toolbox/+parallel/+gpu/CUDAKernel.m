classdef CUDAKernel
  % k = parallel.gpu.CUDAKernel(ptx, cu_or_prototype, name) loads a kernel of your own.
  % k = parallel.gpu.CUDAKernel(cu, name) compiles one.
  %
  % ptx is a file or its text, and cu a file. A prototype lists the parameters' types, such as
  % 'float *, const float *, int'. The name can be any part of an entry's that no other has, and
  % may be left out if there is one kernel.
  %
  % Set k.ThreadBlockSize, k.GridSize and k.SharedMemorySize. Then [a, b, ...] = feval(k, ...) takes
  % every argument, and gives a new gpuArray for each pointer that is not to const.

  properties
    ThreadBlockSize = [1, 1, 1];
    GridSize = [1, 1, 1];
    SharedMemorySize = 0;
  end

  properties (SetAccess = private)
    MaxThreadsPerBlock
    EntryPoint
    MaxNumLHSArguments
    NumRHSArguments
    ArgumentTypes
  end

  properties (Access = private)
    code
    declaration
  end

  methods
    function k = CUDAKernel(varargin)
      [k.code, k.declaration, k.EntryPoint] = fusemat.kernels.build(varargin{:});
      [types, k.MaxThreadsPerBlock] = fusemat_gateway('prototype', k.code.handle, ...
                                                      k.declaration.handle);
      k.ArgumentTypes = types;
      k.NumRHSArguments = numel(types);
      k.MaxNumLHSArguments = sum(strncmp(types, 'inout', 5));
    end

    function k = set.ThreadBlockSize(k, sides)
      sides = fusemat.kernels.counts(sides, 'ThreadBlockSize', 1, 3);
      if prod(sides) > k.MaxThreadsPerBlock
        error('fusemat:argument', 'CUDAKernel: a block can have at most %d threads, not %d', ...
              k.MaxThreadsPerBlock, prod(sides));
      end
      k.ThreadBlockSize = sides;
    end

    function k = set.GridSize(k, sides)
      k.GridSize = fusemat.kernels.counts(sides, 'GridSize', 0, 3);
    end

    function k = set.SharedMemorySize(k, bytes)
      k.SharedMemorySize = fusemat.kernels.counts(bytes, 'SharedMemorySize', 0, 1);
    end

    function varargout = feval(k, varargin)
      if nargout > k.MaxNumLHSArguments
        error('fusemat:arguments', 'feval: the kernel gives at most %d results, not %d', ...
              k.MaxNumLHSArguments, nargout);
      end
      [varargout{1:nargout}] = fusemat_gateway('feval', k.code.handle, k.declaration.handle, ...
                                               k.GridSize, k.ThreadBlockSize, ...
                                               k.SharedMemorySize, varargin{:});
    end

    function disp(k)
      fprintf('  %s(%s)\n', k.EntryPoint, strjoin(k.ArgumentTypes, ', '));
      fprintf('  GridSize %s, ThreadBlockSize %s (at most %d threads), SharedMemorySize %d\n', ...
              mat2str(k.GridSize), mat2str(k.ThreadBlockSize), k.MaxThreadsPerBlock, ...
              k.SharedMemorySize);
    end

    function answer = existsOnGPU(k)
      answer = fusemat_gateway('existsOnGPU', k.code.handle);
    end

    function setConstantMemory(varargin)
      error('fusemat:argument', 'setConstantMemory: it is not supported; pass a pointer to const');
    end
  end
end

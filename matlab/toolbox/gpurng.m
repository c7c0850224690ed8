function settings = gpurng(seed, generator)
  % gpurng(seed) restarts the draws of rand, randn, randi and randperm on the device.
  %
  % The seed is an integer from 0 to 2^32 - 1, 'default' for 0, or 'shuffle' for one from the clock.
  % s = gpurng(...) gives the settings from before the call, and gpurng(s) restores them.
  % The only generator is 'philox' (Philox4x32-10), which gpurng(seed, 'philox') may name.
  state = fusemat_gateway('gpurng');
  if nargin == 2
    check_generator(generator);
  end
  if nargin > 0
    fusemat_gateway('gpurng', state_for(gather(seed)));
  end
  if nargin == 0 || nargout > 0
    settings = struct('Type', 'philox', 'Seed', state(1), 'State', state);
  end
end

function check_generator(name)
  if ~ischar(name)
    error('fusemat:argument', 'gpurng: the generator must be text');
  elseif ~any(strcmpi(name, {'philox', 'Philox4x32-10', 'philox4x32_10'}))
    error('fusemat:argument', 'gpurng: the generator ''%s'' is not supported; use ''philox''', name);
  end
end

function state = state_for(seed)
  if isstruct(seed) && isscalar(seed) && all(isfield(seed, {'Type', 'State'}))
    check_generator(seed.Type);
    state = seed.State;
    return
  elseif ischar(seed) && strcmpi(seed, 'default')
    seed = 0;
  elseif ischar(seed) && strcmpi(seed, 'shuffle')
    time = clock();
    seed = mod(round(time(3:6) * [86400; 3600; 60; 1] * 1e6), 2 ^ 32);  % microseconds
  elseif ischar(seed) && isrow(seed)
    check_generator(seed);
    seed = 0;
  elseif ~(isnumeric(seed) && isreal(seed) && isscalar(seed) && uint32(full(seed)) == double(seed))
    error('fusemat:argument', 'gpurng: the seed must be an integer from 0 to 2^32 - 1');
  end
  state = uint32([full(seed); 0; 0; 0]);
end

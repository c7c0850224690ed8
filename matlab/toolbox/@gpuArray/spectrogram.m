function varargout = spectrogram(varargin)
  % [s, f, t, ps] = spectrogram(x, window, noverlap, nfft, fs) has a column of s for the spectrum of
  % each segment of a vector, and one of ps for its power spectral density. All but x may be [] or
  % left out, and nfft may be a vector of frequencies. It also takes 'onesided', 'twosided' or
  % 'centered'; 'psd' or 'power'; and the settings 'MinThreshold' and 'OutputTimeDimension'.
  if nargout == 0
    error('fusemat:arguments', ...
          'spectrogram: it does not plot a gpuArray; take its results and plot them');
  end
  [varargout{1:nargout}] = fusemat_gateway('spectrogram', varargin{:});
end

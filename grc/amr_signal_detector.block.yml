id: amr_signal_detector
label: AMR Signal Detector
category: '[AMR]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample rate (Hz)
  dtype: real
  default: samp_rate
- id: center_freq
  label: Centre frequency (Hz)
  dtype: real
  default: '0'
- id: frame_length
  label: Frame length
  dtype: int
  default: '4096'
- id: threshold_db
  label: Weakest SNR (dB)
  dtype: real
  default: '-3'
  hide: part
- id: min_bandwidth
  label: Least bandwidth (Hz)
  dtype: real
  default: '0'
  hide: part
- id: max_bandwidth
  label: Most bandwidth (Hz, 0 for any)
  dtype: real
  default: '0'
  hide: part
- id: frames_per_second
  label: Frames a second for each signal
  dtype: real
  default: '1'
  hide: part
- id: shed
  label: Shed frames when behind
  dtype: enum
  options: [None, 'True', 'False']
  option_labels: [Behind a radio, Always, Never]
  hide: part
- id: host_clock
  label: Time from the host's clock
  dtype: enum
  options: [None, 'True', 'False']
  option_labels: [Behind a radio, Always, Never]
  hide: part
- id: identify
  label: Confirm systems
  dtype: bool
  default: 'True'
  hide: part

inputs:
- domain: stream
  dtype: complex

outputs:
- domain: stream
  dtype: complex
  vlen: ${frame_length}

asserts:
- ${ sample_rate > 0 }
- ${ 64 <= frame_length <= 65536 }
- ${ min_bandwidth >= 0 }
- ${ max_bandwidth == 0 or max_bandwidth > min_bandwidth }
- ${ frames_per_second > 0 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.signal_detector(
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        frame_length=${frame_length},
        threshold_db=${threshold_db},
        min_bandwidth=${min_bandwidth},
        max_bandwidth=${max_bandwidth},
        frames_per_second=${frames_per_second},
        shed=${shed},
        host_clock=${host_clock},
        identify=${identify})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_freq(${center_freq})
  - set_threshold_db(${threshold_db})
  - set_min_bandwidth(${min_bandwidth})
  - set_max_bandwidth(${max_bandwidth})
  - set_frames_per_second(${frames_per_second})

documentation: |-
  Finds each signal in a band, centres it and resamples it, for an AMR Hybrid Classifier or AMR Parameter Extraction of the same frame length. It follows a radio's rx_freq, rx_rate and rx_time tags.

file_format: 1

id: amr_scanner
label: AMR Scanner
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
- id: model
  label: Model (name or file)
  dtype: file_open
  default: field
- id: device
  label: Device
  dtype: enum
  options: ["'auto'", "'cpu'", "'cuda'"]
  option_labels: [Auto, CPU, CUDA]
  hide: part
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
- id: frame_length
  label: Frame length (TorchScript only)
  dtype: raw
  default: None
  hide: ${ 'part' if frame_length is None else 'none' }
- id: labels
  label: Labels (TorchScript only)
  dtype: raw
  default: None
  hide: ${ 'part' if labels is None else 'none' }
- id: expert_threshold
  label: Uncertainty for the expert
  dtype: raw
  default: None
  hide: ${ 'part' if expert_threshold is None else 'none' }
- id: reject_threshold
  label: Least confidence
  dtype: raw
  default: None
  hide: ${ 'part' if reject_threshold is None else 'none' }
- id: novelty_threshold
  label: Most novelty
  dtype: raw
  default: None
  hide: ${ 'part' if novelty_threshold is None else 'none' }

inputs:
- domain: stream
  dtype: complex

outputs:
- domain: message
  id: result
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ min_bandwidth >= 0 }
- ${ max_bandwidth == 0 or max_bandwidth > min_bandwidth }
- ${ frames_per_second > 0 }
- ${ expert_threshold is None or 0 <= expert_threshold <= 1 }
- ${ reject_threshold is None or 0 <= reject_threshold <= 1 }
- ${ novelty_threshold is None or 0 <= novelty_threshold <= 1 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.scanner(
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        model=${model},
        device=${device},
        threshold_db=${threshold_db},
        min_bandwidth=${min_bandwidth},
        max_bandwidth=${max_bandwidth},
        frames_per_second=${frames_per_second},
        shed=${shed},
        host_clock=${host_clock},
        identify=${identify},
        frame_length=${frame_length},
        labels=${labels},
        expert_threshold=${expert_threshold},
        reject_threshold=${reject_threshold},
        novelty_threshold=${novelty_threshold})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_freq(${center_freq})
  - set_threshold_db(${threshold_db})
  - set_min_bandwidth(${min_bandwidth})
  - set_max_bandwidth(${max_bandwidth})
  - set_frames_per_second(${frames_per_second})
  - set_expert_threshold(${expert_threshold})
  - set_reject_threshold(${reject_threshold})
  - set_novelty_threshold(${novelty_threshold})

documentation: |-
  Finds every signal in a band and names its modulation. Connect a radio or a file, give its rate and frequency, and send the results to an AMR QT Waterfall, an AMR ZMQ JSON Sink or a Message Debug. None leaves a setting to the model.

file_format: 1

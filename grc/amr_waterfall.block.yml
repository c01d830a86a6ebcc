id: amr_waterfall
label: AMR QT Waterfall
category: '[AMR]'
flags: [python, need_qt_gui]

parameters:
- id: sample_rate
  label: Sample rate (Hz)
  dtype: real
  default: samp_rate
- id: center_freq
  label: Centre frequency (Hz)
  dtype: real
  default: '0'
- id: seconds
  label: Seconds shown
  dtype: real
  default: '10'
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part

inputs:
- domain: stream
  dtype: complex
- domain: message
  id: result
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ seconds > 0 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.waterfall(sample_rate=${sample_rate}, center_freq=${center_freq}, seconds=${seconds})
    ${gui_hint() % ('self.%s.widget' % id)}
    self.resize(self.size().expandedTo(self.${id}.widget.sizeHint()))
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_freq(${center_freq})

documentation: |-
  A waterfall with a labelled box round each signal, a spectrum, and a list of the emitters. A click on a signal inspects it. Give it the same samples, rate and frequency as the AMR Scanner, and that scanner's results.

file_format: 1

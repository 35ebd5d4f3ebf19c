- spec: xnnpack/*.yaml
  output: bench/{stem}.cc
- spec: f32-rsum.yaml
  output: bench/standalone.cc
  template: standalone.cc.tera
  isa-table: isa.json

format: 1
name: mastik
summary: Prime+Probe captures of an idle machine by your build of Mastik's demos.
tool: mastik
dedicated: true
compared: false
files: [pages.sh, run.sh]
settings:
  # Mastik maps with MAP_HUGETLB, which transparent huge pages do not serve. Only the L3 demos
  # need the pages, so they check how many the kernel found.
  - name: huge-pages
    save: |
      . /usr/local/share/mastik/pages.sh
      [ ! -d "$pool" ] || cat "$pool/nr_hugepages"
    apply: |
      . /usr/local/share/mastik/pages.sh
      [ ! -d "$pool" ] || echo $(($(cat "$pool/nr_hugepages") + pages)) > "$pool/nr_hugepages"
    verify: "true"
    restore: |
      . /usr/local/share/mastik/pages.sh
      [ ! -d "$pool" ] || echo $SAVED > "$pool/nr_hugepages"
env: {SAMPLES: 10000}
benchmarks:
  L1-capture:
    run: sh "$ROOT/usr/local/share/mastik/run.sh" L1-capture "$SAMPLES"
    output: mastik
    seconds: {measured: 3, modelled: 60}
  L3-capture:
    run: sh "$ROOT/usr/local/share/mastik/run.sh" L3-capture
    output: mastik
    seconds: {measured: 30, modelled: 300}
  L3-capturecount:
    run: sh "$ROOT/usr/local/share/mastik/run.sh" L3-capturecount
    output: mastik
    seconds: {measured: 30, modelled: 300}

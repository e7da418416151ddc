<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sentencepiece">
    <comment>Tokenizer model</comment>
    <!-- Other programs use this ending too, and their claims come first. -->
    <glob pattern="*.model" weight="40"/>
    <glob pattern="*.spm" weight="40"/>
  </mime-type>
  <mime-type type="application/x-tiktoken">
    <comment>tiktoken rank file</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.tiktoken"/>
  </mime-type>
  <mime-type type="application/x-gguf">
    <comment>GGUF model</comment>
    <glob pattern="*.gguf"/>
    <magic>
      <match type="string" offset="0" value="GGUF"/>
    </magic>
  </mime-type>
  <mime-type type="application/jsonl">
    <comment>JSON Lines document</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.jsonl"/>
  </mime-type>
</mime-info>

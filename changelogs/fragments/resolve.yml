bugfixes:
  - With ``noloop_unshadow``, rewrites, templates and acls for names under the cluster domain go on working, and an air-gapped site gets no forward.
  - A Corefile's patterns may name Unicode scripts, such as ``\p{Latin}``.
  - The air-gap cure adds no ``template`` to a node cache that lacks the plugin.

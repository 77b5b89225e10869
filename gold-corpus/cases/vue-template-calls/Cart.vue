<template>
  <p>{{ format() }}</p>
  <!-- {{ format() }} -->
</template>
<script setup lang="ts">
import { format } from "./price"
</script>

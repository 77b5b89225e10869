<script>
  import { format } from "$lib/price"
</script>
<p>{format()}</p>

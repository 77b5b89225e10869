import { badge } from "@ui/badge";
import { label } from "$lib/badge";

badge();
label();

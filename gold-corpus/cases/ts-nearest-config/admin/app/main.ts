import { price } from "@/price";
import { audit } from "tools/audit";

price();
audit();

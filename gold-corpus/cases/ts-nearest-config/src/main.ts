import { price } from "@/price";

price();

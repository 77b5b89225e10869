global using Wholesale;

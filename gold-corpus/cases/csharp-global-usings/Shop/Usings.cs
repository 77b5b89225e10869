global using Retail;
